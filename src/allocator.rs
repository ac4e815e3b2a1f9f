//! The program's allocator, which knows how much memory is in use.

use std::alloc::{GlobalAlloc, Layout};
use std::cell::Cell;
use std::sync::atomic::{AtomicIsize, Ordering::Relaxed};

use mimalloc::MiMalloc;

/// A thread reports its balance only past this, since cores that all wrote one counter would wait for each other.
const BATCH: usize = 256 << 10;

static IN_USE: AtomicIsize = AtomicIsize::new(0);

/// What a thread has allocated, less what it has freed, since it last reported.
struct Balance(Cell<isize>);

impl Drop for Balance {
    fn drop(&mut self) {
        IN_USE.fetch_add(self.0.get(), Relaxed);
    }
}

thread_local! {
    static BALANCE: Balance = const { Balance(Cell::new(0)) };
}

/// The bytes that are allocated now, give or take [`BATCH`] for each thread.
pub(crate) fn in_use() -> usize {
    IN_USE.load(Relaxed).max(0) as usize
}

/// mimalloc reserves a gibibyte at a time and keeps it, which under a `ulimit` could leave no room for a thread's stack.
#[cfg(unix)]
pub(crate) fn reserve_sparingly() {
    const KIBIBYTES: std::ffi::c_long = 128 << 10;
    // SAFETY: this stores one number, which mimalloc reads when it next reserves.
    unsafe { mimalloc::sys::mi_option_set(mimalloc::sys::mi_option_arena_reserve, KIBIBYTES) }
}

#[inline]
pub(crate) fn count(bytes: isize) {
    let batched = BALANCE.try_with(|balance| {
        balance.0.set(balance.0.get() + bytes);
        if balance.0.get().unsigned_abs() > BATCH {
            IN_USE.fetch_add(balance.0.take(), Relaxed);
        }
    });
    // The thread is ending.
    if batched.is_err() {
        IN_USE.fetch_add(bytes, Relaxed);
    }
}

#[inline]
fn counted(block: *mut u8, bytes: isize) -> *mut u8 {
    if block.is_null() {
        crate::memory::note_refusal();
    } else {
        count(bytes);
    }
    block
}

/// mimalloc asks for huge pages and reuses freed ones, where the system's allocator has each large column faulted in anew.
pub struct Allocator;

// SAFETY: each method hands its arguments on to mimalloc, and its result back. Counting neither allocates nor unwinds.
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        counted(unsafe { MiMalloc.alloc(layout) }, layout.size() as isize)
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        counted(unsafe { MiMalloc.alloc_zeroed(layout) }, layout.size() as isize)
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        counted(unsafe { MiMalloc.realloc(block, layout, size) }, size as isize - layout.size() as isize)
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        count(-(layout.size() as isize));
        unsafe { MiMalloc.dealloc(block, layout) }
    }
}
