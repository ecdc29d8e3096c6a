"""The pose sequence and everything that makes, mends, converts or draws one."""
