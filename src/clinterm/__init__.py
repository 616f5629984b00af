"""Terms, problems, tests and treatments from clinical letters.

`__init__.pyi` lists the public names. Each is imported on first use, so that `clinterm --help`
loads no numerical library.
"""

import lazy_loader

__version__ = "0.2.0"
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
