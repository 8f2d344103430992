// fmt's compiled half, as a static library of our own. The packaged one is a shared library that
// needs the compiler's libstdc++, and using fmt as headers alone adds seconds to every source file.
#include <fmt/format-inl.h>

FMT_BEGIN_NAMESPACE

#if FMT_VERSION >= 120000
template auto locale_ref::get<std::locale>() const -> std::locale;
#else
template auto detail::locale_ref::get<std::locale>() const -> std::locale;
#endif

namespace detail {

// The templates that fmt's headers declare and leave to be compiled once.
template auto decimal_point_impl<char>(locale_ref) -> char;
template auto thousands_sep_impl<char>(locale_ref) -> thousands_sep_result<char>;
template auto dragonbox::to_decimal(double) noexcept -> dragonbox::decimal_fp<double>;
template auto dragonbox::to_decimal(float) noexcept -> dragonbox::decimal_fp<float>;
#if FMT_VERSION < 100000
template void vformat_to<char>(buffer<char>&, string_view, format_args, locale_ref);
#elif FMT_VERSION < 110100
template void vformat_to<char>(buffer<char>&, string_view, vformat_args<>::type, locale_ref);
#endif

}  // namespace detail
FMT_END_NAMESPACE
