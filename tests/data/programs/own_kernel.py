"""A PyTorch script that launches a kernel of its own, from the file that it is given."""

import sys
from pathlib import Path

import torch

kernel = torch.cuda._compile_kernel(
    Path(sys.argv[1]).read_text("utf-8"), "shifted_relu"
)
torch.manual_seed(0)
x = torch.randn(300, 1000, device="cuda")
for _ in range(3):
    y = torch.empty_like(x)
    kernel(grid=(1172, 1, 1), block=(256, 1, 1), args=[y, x, x.numel()])
    x = torch.softmax(y, 1) * 1000
print(x.shape[0])
