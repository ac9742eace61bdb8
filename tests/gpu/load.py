"""usage: load.py SHARE SECONDS GIB. Holds GIB on the GPU, and keeps it busy for SHARE of the time."""
import sys
import time

import torch

share, seconds, gib = map(float, sys.argv[1:])
held = torch.zeros(int(gib * 2**30), dtype=torch.uint8, device="cuda")
matrix = torch.randn(4096, 4096, device="cuda")
matrix @ matrix
torch.cuda.synchronize()

PERIOD_S = 0.7
end = time.monotonic() + seconds
while (start := time.monotonic()) < end:
    while time.monotonic() < start + share * PERIOD_S:
        for _ in range(4):
            matrix @ matrix
        torch.cuda.synchronize()
    time.sleep(max(0, start + PERIOD_S - time.monotonic()))
