/* For C++11 and later: one pass of a region that ends with the enclosing block, however that is
 * left.
 *
 *     PMK_SCOPE(region);
 */
#ifndef PMUKIT_SCOPE_HPP
#define PMUKIT_SCOPE_HPP

#include "pmukit.h"

/* In line even with no optimisation, as a call of its own would be counted in the pass. */
#ifdef __GNUC__
#define PMK_SCOPE_INLINE_ __attribute__((always_inline))
#else
#define PMK_SCOPE_INLINE_
#endif

namespace pmk
{

/* Calls pmk_begin() and pmk_end(). A misuse shows in the region's status. */
class scope
{
  public:
    PMK_SCOPE_INLINE_ explicit scope(pmk_region *region) noexcept : region_(region)
    {
        (void)pmk_begin(region_);
    }

    PMK_SCOPE_INLINE_ ~scope()
    {
        (void)pmk_end(region_);
    }

    scope(const scope &) = delete;
    scope &operator=(const scope &) = delete;

  private:
    pmk_region *region_;
};

} // namespace pmk

#define PMK_SCOPE(region) const ::pmk::scope PMK_SCOPE_NAME_(__LINE__)(region)
#define PMK_SCOPE_NAME_(line) PMK_SCOPE_JOIN_(pmk_scope_, line)
#define PMK_SCOPE_JOIN_(stem, line) stem##line

#endif
