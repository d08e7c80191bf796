//! Choosing vector instructions at run time.

/// Runs `work` with the widest vector instructions that the processor has.
///
/// Only inlined code gets them, so write the closure in the call, and mark it and what it calls
/// `#[inline(always)]`. The `FnOnce` bound matters: any other closure is called through a shim that
/// need not be inlined.
#[inline(always)]
pub fn with_simd<R>(work: impl FnOnce() -> R) -> R {
    pulp::Arch::new().dispatch(work)
}
