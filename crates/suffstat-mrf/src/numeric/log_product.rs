//! Logarithms of long products.

/// The logarithm of a long product, at the cost of one logarithm for many factors.
#[derive(Clone, Copy)]
pub(crate) struct LogProduct {
    banked: f64,
    product: f64,
}

impl Default for LogProduct {
    fn default() -> Self {
        Self { banked: 0.0, product: 1.0 }
    }
}

impl LogProduct {
    #[inline(always)]
    pub(crate) fn multiply(&mut self, factor: f64) {
        let product = self.product * factor;
        if (1e-200..1e200).contains(&product) {
            self.product = product;
        } else {
            *self = Self { banked: self.ln() + factor.ln(), product: 1.0 };
        }
    }

    pub(crate) fn ln(self) -> f64 {
        self.banked + self.product.ln()
    }
}
