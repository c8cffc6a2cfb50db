//! A hint to the processor, for loops that know their next addresses before it can guess them.

/// Starts to fetch `lines` cache lines from `values[at]` on. They may lie past the end.
#[inline(always)]
pub(crate) fn prefetch<T>(values: &[T], at: usize, lines: usize) {
    for line in 0..lines {
        let address = values.as_ptr().wrapping_add(at).wrapping_byte_add(64 * line);
        #[cfg(target_arch = "x86_64")]
        // SAFETY: a prefetch is a hint that never faults, whatever the address, and x86-64 always has SSE.
        unsafe {
            std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast());
        }
        #[cfg(not(target_arch = "x86_64"))]
        let _ = address;
    }
}
