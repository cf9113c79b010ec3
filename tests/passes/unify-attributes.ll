; RUN: sm_90 unify-attributes
; RUN(FLUSH): sm_90 unify-attributes | flush-subnormals
; RUN: x86-64-v3 unify-attributes | flush-subnormals

; Neither side of a call relies on the other to extend a narrow integer.
; CHECK: define i8 @library(i16 %x) [[LIBRARY:#[0-9]+]]
; FLUSH: define i8 @library(i16 %x) [[LIBRARY:#[0-9]+]]
define signext i8 @library(i16 zeroext %x) nounwind "target-cpu"="sm_50" "target-features"="+ptx63"
    "denormal-fp-math"="dynamic,dynamic" "denormal-fp-math-f32"="dynamic,dynamic" "frame-pointer"="all" {
  ret i8 0
}

; CHECK:      define i8 @program(i16 %x) [[PROGRAM:#[0-9]+]]
; CHECK-NEXT: call i8 @library(i16 %x)
; FLUSH:      define i8 @program(i16 %x) [[PROGRAM:#[0-9]+]]
define i8 @program(i16 %x) noinline optnone "target-cpu"="sm_90" {
  %result = call signext i8 @library(i16 zeroext %x)
  ret i8 %result
}

; What would bar inlining or skip passes goes, and the rest stays. A CPU flushes by the mode that the launch sets.
; CHECK: attributes [[LIBRARY]] = { nounwind }
; CHECK: attributes [[PROGRAM]] = { noinline }

; On a GPU, `-cl-denorms-are-zero` reaches the library as well as the program.
; FLUSH: attributes [[LIBRARY]] = { nounwind "denormal-fp-math-f32"="preserve-sign,preserve-sign" }
; FLUSH: attributes [[PROGRAM]] = { noinline "denormal-fp-math-f32"="preserve-sign,preserve-sign" }
