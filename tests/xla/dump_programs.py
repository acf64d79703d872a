"""Compiles a few JAX programs for `cpu` or `h100`, so that XLA dumps them. See dump_answers.py."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp
from jax.experimental import topologies


def attention(q: Any, k: Any, v: Any) -> Any:
    scores = jnp.einsum("bqd,bkd->bqk", q, k) / 8
    scores = jnp.where(jnp.tril(jnp.ones((256, 256), bool)), scores, -jnp.inf)
    weights = jax.nn.softmax(scores, axis=-1)
    return jnp.einsum("bqk,bkd->bqd", weights, v)


def recurrence(h: Any, xs: Any, w: Any) -> Any:
    def cell(h: Any, x: Any) -> tuple[Any, Any]:
        gate = jax.nn.sigmoid(x @ w)
        h = gate * h + (1 - gate) * jnp.tanh(h @ w)
        return h, h.sum(-1)

    return jax.lax.scan(cell, h, xs)


def routing(x: Any, table: Any) -> Any:
    best, which = jax.lax.top_k(x, 2)
    rows = table[which[:, 0]] * best[:, :1]
    rows = jax.lax.cond(best.sum() > 0, jnp.exp, jnp.cos, rows)
    return jnp.zeros_like(table).at[which[:, 1]].add(rows), jnp.cumsum(rows, axis=0)


def batch_norm_step(x: Any, w: Any) -> Any:
    def loss(w: Any) -> Any:
        h = x @ w
        h = (h - h.mean(0)) * jax.lax.rsqrt(h.var(0) + 1e-5)
        return jax.nn.relu(h).T.reshape(8, -1).max(1).sum()

    value, slope = jax.value_and_grad(loss)(w)
    return value, w - 0.1 * slope / jnp.linalg.norm(slope)


PROGRAMS: list[tuple[Callable[..., Any], list[tuple[int, ...]]]] = [
    (attention, [(4, 256, 64)] * 3),
    (recurrence, [(32, 128), (10, 32, 128), (128, 128)]),
    (routing, [(512, 64), (64, 256)]),
    (batch_norm_step, [(2048, 256), (256, 512)]),
]


def main(target: str, gpu_spec: str = "") -> None:
    sharding = None
    if target == "h100":
        describe: Any = topologies.get_topology_desc
        found = describe("t", "cuda", target_config=Path(gpu_spec).read_text(), topology="1x1x1")
        sharding = jax.sharding.SingleDeviceSharding(found.devices[0])
    for program, shapes in PROGRAMS:
        arguments = [jax.ShapeDtypeStruct(each, jnp.float32, sharding=sharding) for each in shapes]
        jax.jit(program).lower(*arguments).compile()


if __name__ == "__main__":
    main(*sys.argv[1:])
