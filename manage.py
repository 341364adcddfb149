#!/usr/bin/env python
from leaderboard.cli import main

if __name__ == "__main__":
    main()
