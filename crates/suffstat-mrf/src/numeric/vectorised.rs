//! Running a loop with the widest vector instructions that the processor has.

/// Mark `job` and what it calls `#[inline(always)]`: only inlined code gets those instructions.
///
/// A closure handed straight to pulp is called through a shim that is not always inlined.
#[inline(always)]
pub(crate) fn vectorised<R>(job: impl FnMut() -> R) -> R {
    struct Job<F>(F);

    impl<R, F: FnMut() -> R> pulp::WithSimd for Job<F> {
        type Output = R;

        #[inline(always)]
        fn with_simd<S: pulp::Simd>(mut self, _: S) -> R {
            (self.0)()
        }
    }

    pulp::Arch::new().dispatch(Job(job))
}
