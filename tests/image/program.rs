// Rust for the symbolizer to name: modules, a generic function, and a trait's method.
mod dsp {
    pub trait Step {
        fn step(&self, value: u32) -> u32;
    }

    pub struct Gain(pub u32);

    impl Step for (Gain, u8) {
        #[inline(never)]
        fn step(&self, value: u32) -> u32 {
            (0..value).fold(self.1 as u32, |sum, each| sum.rotate_left(self.0 .0) ^ each)
        }
    }

    #[inline(never)]
    pub fn lowpass<T: Step>(stage: T, value: u32) -> u32 {
        stage.step(value).wrapping_add(stage.step(value / 2))
    }
}

fn main() {
    let seed = std::process::id();
    std::process::exit(dsp::lowpass((dsp::Gain(seed), seed as u8), seed) as i32 & 0);
}
