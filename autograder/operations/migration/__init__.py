"""Brings a course from each earlier format to the present one."""
