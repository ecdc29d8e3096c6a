"""Human motion transfer: poses, parsing, a 3D body and the networks that correct it.

The names in `__init__.pyi` are the public API. Each is imported when first used, so that ComfyUI starts fast.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
