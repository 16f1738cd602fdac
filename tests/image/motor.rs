// Firmware in Rust. It does without the core library, which Debian has only for its own machines.
#![feature(no_core, lang_items)]
#![no_core]

#[lang = "sized"]
trait Sized {}
#[lang = "copy"]
trait Copy {}
impl Copy for u32 {}

extern "C" {
    fn spin(value: u32) -> u32;
}

pub mod dsp {
    #[inline(never)]
    pub fn lowpass(value: u32) -> u32 {
        unsafe { crate::spin(crate::spin(value)) }
    }

    pub trait Step {
        fn step(&self, value: u32) -> u32;
    }

    pub struct Gain;

    impl Gain {
        #[inline(never)]
        pub fn settle(&self) -> u32 {
            unsafe { crate::spin(crate::spin(crate::spin(0))) }
        }
    }

    impl Step for Gain {
        #[inline(never)]
        fn step(&self, value: u32) -> u32 {
            lowpass(lowpass(value))
        }
    }
}

#[lang = "receiver"]
trait Receiver {}
impl<T: ?Sized> Receiver for &T {}
#[lang = "freeze"]
unsafe trait Freeze {}

#[no_mangle]
pub extern "C" fn main() -> ! {
    loop {
        dsp::Step::step(&dsp::Gain, 1);
        dsp::Gain.settle();
    }
}
