"""numba's compiler, without the work that our kernels do not need.

numba optimises every function and turns it into machine code, and then does both again inside each
caller. Here that happens once, in the kernel that Python calls.
"""

import copy
import gc
from types import SimpleNamespace
from typing import Any

from llvmlite import binding
from numba.core import event
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.typed_passes import InlineOverloads, NopythonRewrites
from numba.core.untyped_passes import InlineClosureLikes

_NEEDLESS_PASSES = InlineClosureLikes, InlineOverloads, NopythonRewrites
"""They serve closures, comprehensions and whole-array expressions, which kernels do not use."""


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


def _remembering(typing_context: Any) -> Any:
    """Return a copy that types each call once. numba asks again in every round of inference."""
    resolve, signatures = typing_context.resolve_function_type, {}

    def resolve_once(function: Any, arguments: Any, keywords: Any) -> Any:
        if keywords or isinstance(function, str):  # A constant index, which may be a slice.
            return resolve(function, arguments, keywords)
        if (key := (function, *arguments)) not in signatures:
            signatures[key] = resolve(function, arguments, keywords)
        return signatures[key]

    remembering = copy.copy(typing_context)
    remembering.resolve_function_type = resolve_once
    return remembering


class _HelpersAsInnerCode(event.Listener):
    """Has numba's own helpers, such as `np.empty` and `min`, compiled as inner code too."""

    def on_start(self, started: Any) -> None:
        self._swap(started, Compiler, _HelperCompiler)

    def on_end(self, ended: Any) -> None:
        self._swap(ended, _HelperCompiler, Compiler)

    def _swap(self, happened: Any, old: type, new: type) -> None:
        if (compiler := happened.data["dispatcher"]._compiler).pipeline_class is old:
            compiler.pipeline_class = new


class _HelperCompiler(Compiler):
    """For a function that only compiled code calls."""

    library_class: type[_KernelCode] = _InnerCode

    def compile_extra(self, function: Any) -> Any:
        state = self.state
        state.library = self.library_class(state.targetctx.codegen(), function.__qualname__)
        state.library.enable_object_caching()
        state.flags.no_cfunc_wrapper = True
        state.flags.no_cpython_wrapper = self.library_class is _InnerCode
        return super().compile_extra(function)


class InnerCompiler(_HelperCompiler):
    """For one of ours."""

    def define_pipelines(self) -> Any:
        (manager,) = super().define_pipelines()
        manager.passes = [each for each in manager.passes if each[0] not in _NEEDLESS_PASSES]
        manager.finalize()
        self.state.typingctx = _remembering(self.state.typingctx)
        return [manager]


class KernelCompiler(InnerCompiler):
    """Pauses the garbage collector, which would search the compiler's many objects in vain."""

    library_class = _KernelCode

    def compile_extra(self, function: Any) -> Any:
        was_collecting = gc.isenabled()
        gc.disable()
        try:
            with event.install_listener("numba:compile", _HelpersAsInnerCode()):
                return super().compile_extra(function)
        finally:
            if was_collecting:
                gc.enable()
