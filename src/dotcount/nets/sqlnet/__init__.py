"""SQLNet, the scale-modulated query and localization network for few-shot counting."""
