; RUN: gfx1100 fit-event-calls

define internal ptr @_Z4copym9ocl_event(i64 %count, ptr %event) {
  ret ptr %event
}

; In OpenCL C 1.2 an event is a private pointer, so the argument and the result are cast.
; CHECK-LABEL: @with_private_events(
; CHECK-NEXT: [[GIVEN:%.+]] = addrspacecast ptr addrspace(5) %event to ptr
; CHECK-NEXT: [[RESULT:%.+]] = call ptr @_Z4copym9ocl_event(i64 4, ptr [[GIVEN]])
; CHECK-NEXT: [[PRIVATE:%.+]] = addrspacecast ptr [[RESULT]] to ptr addrspace(5)
; CHECK-NEXT: ret ptr addrspace(5) [[PRIVATE]]
define ptr addrspace(5) @with_private_events(ptr addrspace(5) %event) {
  %next = call ptr addrspace(5) @_Z4copym9ocl_event(i64 4, ptr addrspace(5) %event)
  ret ptr addrspace(5) %next
}

; A call that fits stays.
; CHECK-LABEL: @with_generic_events(
; CHECK-NEXT: %next = call ptr @_Z4copym9ocl_event(i64 4, ptr %event)
define ptr @with_generic_events(ptr %event) {
  %next = call ptr @_Z4copym9ocl_event(i64 4, ptr %event)
  ret ptr %next
}
