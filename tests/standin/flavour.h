// Which version's rules the stand-in follows.
#pragma once

#if defined(STANDIN_2_2) + defined(STANDIN_3_2) + defined(STANDIN_3_17) + defined(STANDIN_AXMOL) + \
        defined(STANDIN_AXMOL_REF) != 1
#error "Define one of STANDIN_2_2, STANDIN_3_2, STANDIN_3_17, STANDIN_AXMOL and STANDIN_AXMOL_REF."
#endif

namespace standin {

enum class Rules { V2_2, V3_0, V3_5 };

#if defined(STANDIN_2_2)
const Rules kRules = Rules::V2_2;
#elif defined(STANDIN_3_2)
const Rules kRules = Rules::V3_0;
#else
const Rules kRules = Rules::V3_5;
#endif

}  // namespace standin
