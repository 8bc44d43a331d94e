//! The one lock around all loading, made safe across `fork`.

use super::process::Process;
use std::ptr;
use std::sync::atomic::{AtomicPtr, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// A pointer, so that a child can abandon a lock whose holder did not come with it.
static CURRENT: AtomicPtr<Mutex<Process>> = AtomicPtr::new(ptr::null_mut());

pub(super) fn process() -> MutexGuard<'static, Process> {
    mutex().lock().unwrap_or_else(PoisonError::into_inner)
}

fn mutex() -> &'static Mutex<Process> {
    loop {
        // SAFETY: it is null or a leaked box.
        if let Some(mutex) = unsafe { CURRENT.load(Ordering::Acquire).as_ref() } {
            return mutex;
        }
        // `OnceLock` would hang a child that was forked while another thread was initialising it.
        #[cfg(unix)]
        fork::watch();
        let new = Box::into_raw(Box::default());
        let _ = CURRENT.compare_exchange(ptr::null_mut(), new, Ordering::AcqRel, Ordering::Acquire);
    }
}

/// A child that is forked in the middle of a load inherits half a library, so `fork` waits for the lock.
#[cfg(unix)]
mod fork {
    use super::*;
    use std::cell::Cell;
    use std::sync::TryLockError;
    use std::time::{Duration, Instant};

    /// A library's initialiser may itself fork, or wait for the thread that is forking.
    const PATIENCE: Duration = Duration::from_secs(10);

    thread_local! {
        static HELD: Cell<Option<MutexGuard<'static, Process>>> = const { Cell::new(None) };
    }

    pub fn watch() {
        // SAFETY: the handlers are plain functions, and do no harm if a race registers them twice.
        unsafe { libc::pthread_atfork(Some(before), Some(in_parent), Some(in_child)) };
    }

    extern "C" fn before() {
        // SAFETY: it is null or a leaked box.
        let Some(mutex) = (unsafe { CURRENT.load(Ordering::Acquire).as_ref() }) else { return };
        let _ = HELD.try_with(|held| held.set(held.take().or_else(|| patiently(mutex))));
    }

    fn patiently(mutex: &Mutex<Process>) -> Option<MutexGuard<'_, Process>> {
        let start = Instant::now();
        loop {
            match mutex.try_lock() {
                Ok(guard) => return Some(guard),
                Err(TryLockError::Poisoned(poisoned)) => return Some(poisoned.into_inner()),
                Err(TryLockError::WouldBlock) if start.elapsed() > PATIENCE => return None,
                Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_micros(50)),
            }
        }
    }

    fn release() -> bool {
        HELD.try_with(Cell::take).ok().flatten().is_some()
    }

    extern "C" fn in_parent() {
        release();
    }

    extern "C" fn in_child() {
        if !release() {
            CURRENT.store(ptr::null_mut(), Ordering::Release);
        }
    }
}
