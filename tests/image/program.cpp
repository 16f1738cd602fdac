// C++ for the symbolizer to name: namespaces, templates, methods and a lambda.
namespace dsp
{
volatile int sink;

template <int Taps> struct Filter {
    __attribute__((always_inline)) int tap(int value) const
    {
        sink = value;
        return sink * Taps;
    }
    __attribute__((noinline)) int run(int value) const
    {
        for (int index = 0; index < sink; index++)
            value += tap(value);
        return value;
    }
};

template <typename Step> __attribute__((noinline)) int twice(Step step)
{
    return step(sink) + step(sink);
}
} // namespace dsp

int main()
{
    auto step = [](int value) __attribute__((noinline))
    {
        return dsp::Filter<4>().run(value) + dsp::sink;
    };
    return dsp::twice(step) + dsp::Filter<8>().run(dsp::sink);
}
