/* A program may close descriptors 0 to 2 and still read or print, which must then fail and not reach a file of ours.
 * So while a descriptor is made, the closed ones are held by placeholders that refuse reads and writes alike. */
#ifndef SUPPORT_DESCRIPTOR_H
#define SUPPORT_DESCRIPTOR_H

enum { FIRST_OWN_DESCRIPTOR = 3 };

/* Gives the value of `call`, which may open any number of descriptors, also in another library. It keeps errno. */
#define SPARING_STANDARD_DESCRIPTORS(call)                                                                             \
    __extension__({                                                                                                    \
        unsigned held_ = standard_descriptors_hold();                                                                  \
        __typeof__(call) value_ = call;                                                                                \
        standard_descriptors_release(held_);                                                                           \
        value_;                                                                                                        \
    })

/* For a call that returns a new close-on-exec descriptor, or -1 and errno. */
#define NEW_DESCRIPTOR(call) descriptor_raise(SPARING_STANDARD_DESCRIPTORS(call))

unsigned standard_descriptors_hold(void);
void standard_descriptors_release(unsigned held);

/* Another thread may have closed a standard descriptor, or released its placeholder, just after ours had looked. */
int descriptor_raise(int descriptor);

#endif
