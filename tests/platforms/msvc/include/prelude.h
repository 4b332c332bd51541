// Comes before every file, and declares what LLVM's C++ headers miss in Wine's C headers.
#pragma once

#define _UCRT
#define NOMINMAX
#define _SSIZE_T_DEFINED
typedef __PTRDIFF_TYPE__ ssize_t;

struct timespec {
    long long tv_sec;
    long tv_nsec;
};

extern "C" {
typedef long double Real;
typedef Real OfOneReal(Real), OfTwoReals(Real, Real);
OfOneReal acosl, asinl, atanl, ceill, cosl, coshl, expl, fabsl, floorl, logl, log10l, sinl, sinhl, sqrtl, tanl, tanhl,
    acoshl, asinhl, atanhl, cbrtl, erfl, erfcl, exp2l, expm1l, lgammal, log1pl, log2l, logbl, nearbyintl, rintl, roundl,
    tgammal, truncl;
OfTwoReals atan2l, fmodl, powl, copysignl, fdiml, fmaxl, fminl, hypotl, nextafterl, nexttowardl, remainderl;
Real frexpl(Real, int*), ldexpl(Real, int), modfl(Real, Real*), remquol(Real, Real, int*), scalblnl(Real, long), scalbnl(Real, int);
float erfcf(float), nexttowardf(float, Real);
int ilogbl(Real);
}
