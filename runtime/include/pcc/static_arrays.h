/* Attributes that the translator gives to large static variables. Programs do not use them directly. */
#ifndef PCC_STATIC_ARRAYS_H
#define PCC_STATIC_ARRAYS_H

#ifdef __cplusplus
#define PCC_ATTRIBUTE(text) [[__gnu__::text]]
#else
#define PCC_ATTRIBUTE(text) __attribute__((text))
#endif

/* AddressSanitizer does not guard a variable that has them. */
#if defined(__SANITIZE_ADDRESS__)
#define PCC_STARTS_PAGE
#else
#define PCC_STARTS_PAGE PCC_ATTRIBUTE(__aligned__(4096))
#endif

/* For one that starts as zeros. Nothing shares its last page either: all else in the section starts a page, and its
 * last subsection fills one. Other code models keep large variables in a section of their own, far from the code. */
#if defined(__code_model_small__) && !defined(__SANITIZE_ADDRESS__)
#define PCC_OWNS_PAGES PCC_STARTS_PAGE PCC_ATTRIBUTE(__section__(".bss.pcc"))
__asm__(".pushsection .bss.pcc, \"aw\", @nobits\n.subsection 1\n.balign 4096\n.popsection");
#else
#define PCC_OWNS_PAGES PCC_STARTS_PAGE
#endif

#endif
