"""What the tests share."""

_BRIEF = {"backbone.pretrained": False, "schedule.steps": 4, "schedule.validations": 2}

TINY = {
    "crowd": _BRIEF
    | {
        "backbone.name": "test_resnet",
        "backbone.frozen_stride": 0,
        "network.width": 32,
        "data.crop": 96,
        "schedule.batch_size": 2,
        "schedule.backbone_rate": 1.0,
    },
    "objects": _BRIEF
    | {
        "backbone.name": "test_resnet",
        "backbone.blocks": [],
        "backbone.frozen_stride": 16,
        "network.stride": 16,
        "network.width": 32,
        "network.position_width": 16,
        "network.correlation_layers": 1,
        "network.similarity_width": 32,
        "network.similarity_depth": 2,
        "network.context_depth": 1,
        "network.detail_width": 8,
        "network.verifier_width": 8,
        "counting.verify": True,
        "network.stem_width": 16,
        "network.head_width": 24,
        "data.crop": 96,
        "data.views": 6,
        "schedule.batch_size": 2,
    },
}
"""Settings that make each preset small enough to train and export in seconds."""
