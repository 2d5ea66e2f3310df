"""numba's compiler, without the work that our kernels do not need.

numba optimises every function and turns it into machine code, and then does both again inside each
caller. Here that happens once, in the kernel that Python calls.
"""

import gc
from types import SimpleNamespace
from typing import Any

from llvmlite import binding
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


class _KernelCode(JITCodeLibrary):
    """Code that Python calls."""

    def _optimize_functions(self, module: Any) -> None:
        """numba sets up its passes anew even for each mere declaration, which takes most time."""
        defined = [each for each in module.functions if not each.is_declaration]
        module.data_layout = self._codegen._data_layout
        super()._optimize_functions(SimpleNamespace(functions=defined))


class _InnerCode(_KernelCode):
    """Code that is only ever linked into its callers."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        # numba still writes to each function's environment, so the engine must have those.
        variables = (str(v) for v in self._final_module.global_variables if "NumbaEnv" in v.name)
        self._codegen._add_module(binding.parse_assembly("\n".join(variables)))
        self._finalized = True


class KernelCompiler(Compiler):
    """Pauses the garbage collector, which would search the compiler's many objects in vain."""

    library_class: type[_KernelCode] = _KernelCode

    def compile_extra(self, function: Any) -> Any:
        self.state.library = self.library_class(
            self.state.targetctx.codegen(), function.__qualname__
        )
        self.state.library.enable_object_caching()
        was_collecting = gc.isenabled()
        gc.disable()
        try:
            return super().compile_extra(function)
        finally:
            if was_collecting:
                gc.enable()


class InnerCompiler(KernelCompiler):
    """For a function that only kernels call."""

    library_class = _InnerCode
