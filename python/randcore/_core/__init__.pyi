from . import hmm as hmm
from . import jobs as jobs
from . import motifs as motifs
from . import random as random
from . import segmentation as segmentation
from . import sequences as sequences
from . import simd as simd
