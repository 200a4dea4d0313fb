"""The methods that there are. Nothing else in counting knows one from another."""

from collections.abc import Callable
from typing import Annotated, Any, cast

from pydantic import Field

from dotcount.models.caapn.cascade import Cascade, NearLoader
from dotcount.models.caapn.config import CaapnConfig
from dotcount.models.caapn.method import CaapnMethod
from dotcount.models.engines import Engine
from dotcount.models.method import Method
from dotcount.models.sqlnet.config import SqlnetConfig
from dotcount.models.sqlnet.method import SqlnetMethod

Config = Annotated[CaapnConfig | SqlnetConfig, Field(discriminator="architecture")]
"""The settings that define a model, how it counts and how it is trained."""

_METHODS: dict[str, Callable[[Any, Engine], Method]] = {
    "caapn": CaapnMethod,
    "sqlnet": SqlnetMethod,
}


def method_for(config: Config, engine: Engine, near: NearLoader | None = None) -> Method:
    """The method that a config names, on an engine that runs its network.

    Only a crowd model has a `near` one.
    """
    method = _METHODS[config.architecture](config, engine)
    return Cascade(cast(CaapnMethod, method), near) if near else method
