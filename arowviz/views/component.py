"""The base of the page's own components."""

from typing import Any

from panel.custom import JSComponent


class Component(JSComponent):
    @classmethod
    def _patch_datamodel_ref(cls, props: Any, ref: str) -> None:
        # Panel tags models by walking all of a component's children on every change of a parameter,
        # which was two thirds of a frame's time. Once is enough: children tag themselves.
        if f"__ref:{ref}" not in props.tags:
            super()._patch_datamodel_ref(props, ref)
