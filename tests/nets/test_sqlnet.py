import pytest
import torch

from dotcount.models.sqlnet.pooling import REGIONS
from dotcount.nets.build import new_network
from dotcount.nets.sqlnet.exemplar_encoder import SizePrompt
from dotcount.training.presets import load_preset, with_settings
from helpers import TINY


def tiny(**network):
    settings = TINY["objects"] | {f"network.{name}": value for name, value in network.items()}
    return with_settings(load_preset("objects"), settings | {"counting.verify": False})


def noise():
    return torch.randint(256, (1, 48, 80, 3), dtype=torch.uint8)


@pytest.fixture(scope="module")
def answer():
    """The head's last hidden map for some of five fixed examples, with the given signs."""
    torch.manual_seed(0)
    network = new_network(tiny()).eval()
    torch.nn.init.normal_(network.head.detail.down.weight, std=0.1)  # It starts silent.
    queries, details, *_, features = network.encoder(noise())
    examples = torch.rand(1, 5, REGIONS, sum(network.encoder.channels))
    sizes = 20 + 30 * torch.rand(1, 5, 2)
    seen = []
    network.head.fusion.register_forward_hook(lambda *call: seen.append(call[2].detach()))

    def run(chosen, signs):
        shown = examples[:, chosen], sizes[:, chosen], torch.tensor([signs])
        network.head(queries, features, *shown, details)
        return seen.pop()

    return run


def test_the_order_of_examples_and_padding_change_nothing(answer):
    plain = answer([0, 1, 2], [1.0, 1, -1])
    torch.testing.assert_close(answer([2, 0, 1], [-1.0, 1, 1]), plain)
    torch.testing.assert_close(answer([0, 1, 2, 3, 4], [1.0, 1, -1, 0, 0]), plain)


def test_an_example_and_a_counter_example_each_change_the_answer(answer):
    none, wanted, unwanted = (answer([0, 1], [1.0, sign]) for sign in (0, 1, -1))
    for one, other in ((none, wanted), (none, unwanted), (wanted, unwanted)):
        assert (one - other).abs().max() > 1e-2


def test_a_network_that_grows_its_further_branches_answers_as_it_did():
    torch.manual_seed(0)
    plain, grown = tiny(detail_width=0, context_depth=0, verifier_width=0), tiny()
    assert grown.network.can_start_from(plain.network)
    assert not plain.network.can_start_from(grown.network)
    assert not tiny(width=64).network.can_start_from(plain.network)
    assert not grown.network.can_start_from(tiny(detail_width=0).network)
    parent, child = new_network(plain).eval(), new_network(grown).eval()
    child.load_state_dict(child.growth() | parent.state_dict())
    pixels, examples = noise(), torch.rand(1, 2, REGIONS, sum(child.encoder.channels))
    sizes, signs = torch.full((1, 2, 2), 30.0), torch.ones(1, 2)
    queries, *_, features = parent.encoder(pixels)
    before = parent.head(
        queries, features, examples[..., grown.network.detail_width :], sizes, signs
    )
    queries, details, *_, features = child.encoder(pixels)
    torch.testing.assert_close(
        child.head(queries, features, examples, sizes, signs, details), before
    )


@pytest.mark.parametrize(("equifrequent", "edges"), [(True, [2, 4, 6]), (False, [21, 41, 61])])
def test_size_bins(equifrequent, edges):
    widths = torch.tensor([1.0, 2, 3, 4, 5, 6, 7, 81])
    prompt = SizePrompt(width=8, bins=4, equifrequent=equifrequent)
    prompt.fit(torch.stack([widths, 10 * widths.flip(0)], dim=1))
    assert prompt.edges.tolist() == [edges, [10 * edge for edge in edges]]
    embedded = prompt(torch.tensor([[[edges[0], 9999.0]]]))[0, 0]
    torch.testing.assert_close(
        embedded, torch.cat([prompt.widths.weight[0], prompt.heights.weight[3]])
    )
