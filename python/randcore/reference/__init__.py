"""The library's algorithms in plain Python, to read and to compare against.

There is one module for each area, and they import only the standard library.
"""
