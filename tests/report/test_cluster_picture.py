"""The picture of one clustering."""

import io

import numpy as np
import pytest
from PIL import Image

from metabench.report.cluster_picture import cluster_picture

NASTY = "$x_{ <b>\x1b 数据"


@pytest.mark.parametrize(("features", "k_scores"), [(1, None), (4, {2: 50.0, 3: 20.0, 4: np.inf})])
def test_a_picture_of_one_clustering_shows_both_clusters(features, k_scores):
    labels = np.arange(60) % 2
    points = np.random.default_rng(0).normal(size=(60, features)) + 9 * labels[:, None]
    centres = np.array([points[labels == c].mean(axis=0) for c in (0, 1)])
    png = cluster_picture(points, labels, centres, [NASTY] * features, title=NASTY, k_scores=k_scores)
    image = Image.open(io.BytesIO(png)).convert("RGB")
    left = image.crop((0, 0, image.width // (2 if k_scores else 1), image.height))
    assert {(0x00, 0x72, 0xB2), (0xD5, 0x5E, 0x00)} <= {colour for _, colour in left.getcolors(10**6)}
