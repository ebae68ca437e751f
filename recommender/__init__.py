"""Which classifier should I use, and what will it cost me?"""
