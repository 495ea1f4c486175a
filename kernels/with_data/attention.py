"""The reference for attention.cu."""

import numpy
import torch


def attention(q: numpy.ndarray, k: numpy.ndarray, v: numpy.ndarray) -> torch.Tensor:
    """Each array has the shape (heads, length, depth). It works in float64, to be the judge."""
    query, key, value = (torch.from_numpy(each).double() for each in (q, k, v))
    return torch.nn.functional.scaled_dot_product_attention(
        query, key, value, is_causal=True
    )
