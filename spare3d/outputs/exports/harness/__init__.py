"""Code that exports carry, to be run by a harness that does not have spare3d.

Each `from spare3d... import` is replaced by that module's source as the file is written.
"""
