"""Which few measurements carry the information, what do they reconstruct, and how much was lost?

>>> import numpy as np, suffstat as ss
>>> wave = np.sin(np.arange(1000) / 50)
>>> kept = ss.thin(wave, max_error=0.01)
>>> len(kept) < 100, bool(abs(kept.restore() - wave).max() <= 0.01)
(True, True)

=================================  ==========================================================
`thin`, `select`, `score`          keep a few samples of a signal or image; `restore` them
`Stream`                           thin a signal as it arrives
`features`                         steps, kinks and spikes; junctions, corners and edges
`fill`                             the holes of a signal, a raster or sparse depth, with a std
`fit`                              Gaussian-process regression; `query` it
`place`                            choose sensors from a history, and fill in the rest
`surface`                          a mesh or contours, with their uncertainty, from contacts
`LiveMap`                          a surface that takes rays and depth frames as they come
`locate`                           the pose of some points on a surface or a mesh
`load`                             any file that a result, or the command, saved
`sufficiency`                      what a feature loses about a state, from samples
`entropy`, `mutual_information`    and `sufficiency_score` and `draw`
`suffstat.sklearn.Regressor`       `fit` as a scikit-learn estimator
=================================  ==========================================================

Inputs are arrays of any real type and layout, lists, pandas objects or paths. Bad input raises a
`ValueError`, and a choice made on your behalf warns with a `Note`. Long calls release the GIL and stop
on Ctrl-C. They take ``threads=`` and ``progress=``: True for a line on standard error, or a function
of a stage's name and the share of it that is done.
"""

from . import _native
from ._features import Features, features
from ._fields import Kept, draw, restore, score, select, thin
from ._filling import Filled, fill
from ._information import Estimate, Sufficiency, entropy, mutual_information, sufficiency, sufficiency_score
from ._live import Insertion, LiveMap
from ._locating import Location
from ._notes import Note
from ._placement import Placement, place
from ._regression import Regression, fit
from ._results import Picture
from ._stored import load, locate, query
from ._stream import Stream
from ._surfaces import Contour, Mesh, Surface, surface

__version__ = _native.VERSION
__all__ = [
    "Contour",
    "Estimate",
    "Features",
    "Filled",
    "Insertion",
    "Kept",
    "LiveMap",
    "Location",
    "Mesh",
    "Note",
    "Picture",
    "Placement",
    "Regression",
    "Stream",
    "Sufficiency",
    "Surface",
    "draw",
    "entropy",
    "features",
    "fill",
    "fit",
    "load",
    "locate",
    "mutual_information",
    "place",
    "query",
    "restore",
    "score",
    "select",
    "sufficiency",
    "sufficiency_score",
    "surface",
    "thin",
]

# Pickles then name the public module, so the private ones may change.
for _name in __all__:
    if isinstance(globals()[_name], type):
        globals()[_name].__module__ = __name__
