"""Typed settings: a config defines a model, how it counts and how it is trained."""

from typing import Annotated

from pydantic import Field

from dotcount.core.config.caapn import CaapnConfig
from dotcount.core.config.sqlnet import SqlnetConfig

Config = Annotated[CaapnConfig | SqlnetConfig, Field(discriminator="architecture")]

__all__ = ["CaapnConfig", "Config", "SqlnetConfig"]
