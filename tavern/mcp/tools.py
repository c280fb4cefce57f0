"""The tools as a host sees them: each is one operation, or a group to choose from."""

from collections.abc import Iterator
from dataclasses import dataclass

from mcp import types

from tavern.core.errors import InvalidBody
from tavern.mcp.arguments import Json, types_of
from tavern.mcp.catalogue import READ_MORE, REST, TOOLS, Effect, Tool
from tavern.mcp.operations import Operation, operations_in
from tavern.mcp.results import output_schema

CHOICE = "operation"
PART = {"type": "object", "properties": {"text": {"type": "string"}}, "required": ["text"]}


@dataclass(frozen=True)
class BoundTool:
    tool: Tool
    operations: dict[str, Operation]  # a lone operation's name is ""

    @property
    def choices(self) -> list[str]:
        return [*self.operations, *([REST] if self.tool.name == READ_MORE else [])]

    def listing(self) -> types.Tool:
        effect = self.tool.effect
        shapes = [shape for each in self.operations.values() for shape in each.output_shapes]
        shapes += [PART] if REST in self.choices else []
        return types.Tool(
            name=self.tool.name,
            description=self.tool.description,
            input_schema=self._input_schema(),
            output_schema=output_schema([s for n, s in enumerate(shapes) if s not in shapes[:n]]),
            annotations=types.ToolAnnotations(
                read_only_hint=effect == Effect.READS,
                destructive_hint=effect in (Effect.ENDS, Effect.SPENDS),
                idempotent_hint=effect in (Effect.READS, Effect.ENDS),
                open_world_hint=self.tool.name != "get_me",
            ),
        )

    def choose(self, written: Json) -> tuple[Operation, Json]:
        """The operation that a call asks for, and the arguments that are left for it."""
        if "" in self.operations:
            return self.operations[""], written
        choice = written.get(CHOICE)
        if not isinstance(choice, str) or choice not in self.operations:
            message = f"This must be one of {', '.join(self.choices)}."
            raise InvalidBody.at(CHOICE, code="invalid_choice", message=message)
        operation = self.operations[choice]
        own = operation.input_schema["properties"]
        return operation, {name: value for name, value in written.items() if name in own}

    def _input_schema(self) -> Json:
        if "" in self.operations:
            return self.operations[""].input_schema
        # Hosts refuse a `oneOf` at the top, so the description says what each choice needs.
        properties: Json = {CHOICE: {"type": "string", "enum": self.choices}}
        for operation in self.operations.values():
            for name, schema in operation.input_schema["properties"].items():
                properties[name] = _for_both(properties.get(name, schema), schema)
        return {"type": "object", "properties": properties, "required": [CHOICE]}


def _for_both(one: Json, other: Json) -> Json:
    """An argument that two operations share says only what is true of it in both."""
    shared = {word: value for word, value in one.items() if other.get(word) == value}
    kinds = list(dict.fromkeys(types_of(one) + types_of(other)))
    return shared | {"type": kinds if kinds[1:] else kinds[0]}


def tools_in(document: Json) -> Iterator[BoundTool]:
    bind = operations_in(document)
    for tool in TOOLS:
        ids = {"": tool.operation_id} if isinstance(tool.operation_id, str) else tool.operation_id
        yield BoundTool(tool, {choice: bind(each) for choice, each in ids.items()})
