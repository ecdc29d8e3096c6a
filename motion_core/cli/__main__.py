"""`python -m motion_core.cli`"""

from . import main

main()
