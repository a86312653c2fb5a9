"""A contract for import-linter: a module is imported only from within its own package."""

from importlinter import Contract, ContractCheck, output


class Faces(Contract):
    def check(self, graph, verbose):
        plain = [name for name in graph.modules if name.startswith("qa_gui.") and not graph.find_children(name)]
        breaches = [
            f"{importer} imports {name}, and not its package"
            for name in sorted(plain)
            for importer in sorted(graph.find_modules_that_directly_import(name))
            if not f"{importer}.".startswith(name.rpartition(".")[0] + ".") and not name.startswith(f"{importer}.")
        ]
        return ContractCheck(kept=not breaches, metadata={"breaches": breaches})

    def render_broken_contract(self, check):
        for breach in check.metadata["breaches"]:
            output.print_error(breach)
