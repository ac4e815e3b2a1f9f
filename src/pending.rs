pub mod cost {
    pub struct Cost;
    impl Cost {
        pub fn lines(&self, _: usize, _: bool) -> Vec<String> {
            vec![]
        }
    }
    pub fn model(_: &crate::plan::Plan, _: &crate::engine::Engine) -> crate::diagnostic::Result<Cost> {
        Ok(Cost)
    }
}
