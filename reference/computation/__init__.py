"""Computing a posterior, and judging the computation: samplers, approximations, diagnostics."""
