import sys

from bneditor.cli import main

sys.exit(main())
