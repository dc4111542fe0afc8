"""What the states emit: one file for each kind, and for numbers one type in families.hpp."""
