//! The classes of exception that a PySpark program can meet, so that an error can say which `except` catches it.

/// Each class, with its base.
macro_rules! classes {
    ($($class:ident: $base:ident,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub(crate) enum ExceptionKind {
            $($class,)*
        }

        impl ExceptionKind {
            pub(crate) fn named(name: &str) -> Option<Self> {
                [$(Self::$class,)*].into_iter().find(|kind| kind.name() == name)
            }

            pub(crate) fn name(self) -> &'static str {
                match self {
                    $(Self::$class => stringify!($class),)*
                }
            }

            fn base(self) -> Self {
                match self {
                    $(Self::$class => Self::$base,)*
                }
            }
        }
    };
}

classes! {
    BaseException: BaseException,
    Exception: BaseException,
    ArithmeticError: Exception,
    OverflowError: ArithmeticError,
    ZeroDivisionError: ArithmeticError,
    AssertionError: Exception,
    AttributeError: Exception,
    ImportError: Exception,
    ModuleNotFoundError: ImportError,
    LookupError: Exception,
    IndexError: LookupError,
    KeyError: LookupError,
    NameError: Exception,
    UnboundLocalError: NameError,
    OSError: Exception,
    FileNotFoundError: OSError,
    RuntimeError: Exception,
    NotImplementedError: RuntimeError,
    StopIteration: Exception,
    SyntaxError: Exception,
    TypeError: Exception,
    ValueError: Exception,
    StatisticsError: ValueError,
    Py4JError: Exception,
    PySparkException: Exception,
    PySparkAttributeError: AttributeError,
    PySparkTypeError: TypeError,
    PySparkValueError: ValueError,
    AnalysisException: PySparkException,
    ParseException: AnalysisException,
    ArithmeticException: PySparkException,
    ArrayIndexOutOfBoundsException: PySparkException,
    DateTimeException: PySparkException,
    IllegalArgumentException: PySparkException,
    NumberFormatException: IllegalArgumentException,
    PythonException: PySparkException,
}

impl ExceptionKind {
    /// Whether `except class:` catches it.
    pub(crate) fn is_a(self, class: Self) -> bool {
        match self {
            _ if self == class => true,
            Self::BaseException => false,
            // These have two bases.
            Self::PySparkAttributeError | Self::PySparkTypeError | Self::PySparkValueError => {
                class == Self::PySparkException || self.base().is_a(class)
            }
            _ => self.base().is_a(class),
        }
    }
}
