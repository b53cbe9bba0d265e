"""Independent ways to cut the sample. Each module here is a family, and only proposes.

A family has ``propose(geometry, rng)``, which yields partitions, each with its votes. Its
``NAME`` is shown to the user, and its ``COST``, a rough share of the time, starts slow ones first.
"""
