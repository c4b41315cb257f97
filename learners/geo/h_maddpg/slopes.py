"""The slopes of the losses in the networks' outputs. The tests hold them against autograd."""

from typing import NamedTuple

import numpy as np

from ...experience import Array

LARGEST_ERROR = 0.1
"""Beyond this the critics' loss is linear, since one SLA violation outweighs a day of other errors."""


class Critique(NamedTuple):
    """Slots by sites by heads."""

    value: Array
    """Of the options that were best when the slot was played."""
    slope: Array
    """With a last axis for the pooled action."""


def critic_slope(critique: Critique, action: Array, targets: Array) -> Array:
    """The slope of the mean Huber loss in the critics' outputs."""
    values = critique.value + np.einsum("bkhf,bkf->bkh", critique.slope, action)
    error = (values - targets).clip(-LARGEST_ERROR, LARGEST_ERROR)[..., None] / len(values)
    return np.concatenate([error, error * action[:, :, None]], axis=3).reshape(*values.shape[:2], -1)


def _softmax(logits: Array) -> Array:
    raised = np.exp(logits - logits.max(axis=-1, keepdims=True))
    shares: Array = raised / raised.sum(axis=-1, keepdims=True)
    return shares


def _centred(values: Array, shares: Array) -> Array:
    centred: Array = values - (shares * values).sum(axis=-1, keepdims=True)
    return centred


def actor_slope(logits: Array, gains: Array, allowed: Array, noise: Array, entropy: float) -> Array:
    """The slope in the logits of minus (the gain of a Gumbel-softmax sample, plus the weighted entropy).

    Gains are scaled to a mean spread of 1, so that one entropy weight suits every kind of choice.
    """
    even = allowed / np.maximum(1, allowed.sum(axis=-1, keepdims=True))
    spread = (even * np.abs(_centred(gains, even))).sum(axis=-1).mean() + 1e-12
    sample, shares = _softmax(logits + noise), _softmax(logits)
    slope: Array = (
        entropy * shares * _centred(logits * allowed, shares) - sample * _centred(gains, sample) / spread
    )
    return slope / len(logits)
