from . import discovery as discovery
