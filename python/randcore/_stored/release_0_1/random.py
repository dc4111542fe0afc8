"""The R streams of release 0.1, which had one way to sample."""

UPGRADES = {"RStream": lambda fields: fields | {"sample_kind": "Rejection"}}
