"""Doing many booleans in time that grows about linearly with their number."""

from collections.abc import Sequence

from manifold3d import Manifold, OpType

from spare3d.primitives.manifolds import Operation, boolean, done, to_manifold
from spare3d.primitives.mesh import Mesh

Stage = tuple[Operation, list[Manifold]]  # tools that can be applied in any order
Effect = dict[Operation, Manifold]  # one tool for each operation, applied in the order `ORDER`
ORDER: tuple[Operation, ...] = ("intersection", "difference", "union")
MOST_IN_TURN = 32


class Booleans:
    """All the work goes through `tool`, `combined` and `merged`, where a subclass can count it."""

    def tool(self, mesh: Mesh) -> Manifold:
        return to_manifold(mesh)

    def combined(self, operation: Operation, first: Manifold, second: Manifold) -> Manifold:
        return boolean(operation, first, second)

    def applied(self, solid: Manifold, stages: Sequence[Stage]) -> Manifold:
        """Each boolean costs as much as the whole solid, so many stages are folded into three."""
        if len(stages) > MOST_IN_TURN:
            return self._after(solid, self._effect(stages))
        for operation, tools in stages:
            solid = self.combined(operation, solid, self.merged(operation, tools))
        return solid

    def merged(self, operation: Operation, tools: list[Manifold]) -> Manifold:
        """One tool that does the work of them all."""
        how = OpType.Intersect if operation == "intersection" else OpType.Add
        return tools[0] if len(tools) == 1 else done(Manifold.batch_boolean(tools, how))

    def _after(self, solid: Manifold, effect: Effect) -> Manifold:
        for operation in ORDER:
            if operation in effect:
                solid = self.combined(operation, solid, effect[operation])
        return solid

    def _effect(self, stages: Sequence[Stage]) -> Effect:
        """Any steps keep a region, cut one, and add what later steps leave of earlier unions."""
        if len(stages) == 1:
            return {stages[0][0]: self.merged(*stages[0])}
        half = len(stages) // 2
        first, second = self._effect(stages[:half]), self._effect(stages[half:])
        both = first | second
        for operation in ORDER[:2]:
            if operation in first and operation in second:
                both[operation] = self.merged(operation, [first[operation], second[operation]])
        if "union" in first:
            both["union"] = self._after(first["union"], second)
        return both
