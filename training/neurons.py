"""A narrower feed-forward block for a late layer, most of whose neurons follow from the others."""
import torch
import torch.nn.functional as F

import teacher
from front import RIDGE, ROUNDING, choose_channels

LAYER, NEURONS = 10, 1024


def narrow(inputs):
    """`inputs` are windows as the layer gets them. Returns a weight and a bias for each name."""
    widen, join = (f'encoder.layers.{LAYER}.feed_forward.{part}_dense' for part in ('intermediate', 'output'))
    rows = []
    for x in inputs:
        teacher.encoder_layer(x, LAYER, watch=lambda name, seen: name == join and rows.append(seen[0]))
    rows = torch.cat(rows)
    weight, bias = teacher.layer(join)
    chosen = choose_channels(rows.T.cov(), weight.T @ weight, NEURONS)

    # The second matrix is refitted by least squares to what all the neurons gave.
    targets, centre = F.linear(rows, weight, bias), rows[:, chosen].mean(0)
    rows = rows[:, chosen] - centre
    scatter = (rows.T @ rows).double()
    ridge = torch.diag(RIDGE * scatter.diag() + ROUNDING * scatter.diag().mean())
    weight = torch.linalg.solve(scatter + ridge, (rows.T @ targets).double()).T.float()
    return {widen: [x[chosen] for x in teacher.layer(widen)], join: [weight, targets.mean(0) - weight @ centre]}
