//! The system calls that the standard library lacks. This is all of tabhand's unsafe code.
#![expect(unsafe_code, reason = "Win32 has no safe interface")]

use std::ffi::c_void;
use std::fs::File;
use std::io;
use std::os::windows::ffi::OsStrExt;
use std::os::windows::io::{AsRawHandle, BorrowedHandle, FromRawHandle, OwnedHandle};
use std::path::Path;
use std::ptr::{null, null_mut};

use windows_sys::Win32::Foundation::{
    GENERIC_READ, GENERIC_WRITE, HANDLE, HANDLE_FLAG_INHERIT, INVALID_HANDLE_VALUE, LocalFree, SetHandleInformation,
};
use windows_sys::Win32::Security::Authorization::{
    ConvertSidToStringSidW, ConvertStringSecurityDescriptorToSecurityDescriptorW, SDDL_REVISION_1,
};
use windows_sys::Win32::Security::{GetTokenInformation, SECURITY_ATTRIBUTES, TOKEN_QUERY, TOKEN_USER, TokenUser};
use windows_sys::Win32::Storage::FileSystem::{
    CREATE_NEW, CreateDirectoryW, CreateFileW, FILE_ATTRIBUTE_NORMAL, FILE_SHARE_DELETE, FILE_SHARE_READ,
    FILE_SHARE_WRITE, GetDiskFreeSpaceExW,
};
use windows_sys::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE, JOB_OBJECT_LIMIT_PROCESS_MEMORY,
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION, JobObjectExtendedLimitInformation, SetInformationJobObject,
    TerminateJobObject,
};
use windows_sys::Win32::System::Threading::{
    GetCurrentProcess, OpenProcess, OpenProcessToken, PROCESS_TERMINATE, TerminateProcess,
};

fn checked(succeeded: i32) -> io::Result<()> {
    if succeeded == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

/// # Safety
/// The handle was just returned by the system, and nothing else owns it.
unsafe fn owned(handle: HANDLE) -> io::Result<OwnedHandle> {
    checked((!handle.is_null() && handle != INVALID_HANDLE_VALUE).into())?;
    // SAFETY: it is open, and the caller gives it up.
    Ok(unsafe { OwnedHandle::from_raw_handle(handle) })
}

/// A zero within the path would cut it short, and so name another file.
fn wide(path: &Path) -> io::Result<Vec<u16>> {
    let units: Vec<_> = path.as_os_str().encode_wide().collect();
    if units.contains(&0) { Err(io::ErrorKind::InvalidFilename.into()) } else { Ok([units, vec![0]].concat()) }
}

pub fn this_process() -> BorrowedHandle<'static> {
    // SAFETY: this handle is a constant, which is never closed.
    unsafe { BorrowedHandle::borrow_raw(GetCurrentProcess()) }
}

pub fn set_inherited(handle: BorrowedHandle<'_>, is_inherited: bool) -> io::Result<()> {
    let flags = if is_inherited { HANDLE_FLAG_INHERIT } else { 0 };
    // SAFETY: a borrowed handle is open.
    checked(unsafe { SetHandleInformation(handle.as_raw_handle(), HANDLE_FLAG_INHERIT, flags) })
}

pub fn terminate(id: u32) -> io::Result<()> {
    // SAFETY: the handle is new, and open until after the second call.
    unsafe {
        let process = owned(OpenProcess(PROCESS_TERMINATE, 0, id))?;
        checked(TerminateProcess(process.as_raw_handle(), 1))
    }
}

pub fn free_bytes(folder: &Path) -> io::Result<u64> {
    let (folder, mut free) = (wide(folder)?, 0);
    // SAFETY: the path ends with a zero, and the last two results are optional.
    checked(unsafe { GetDiskFreeSpaceExW(folder.as_ptr(), &raw mut free, null_mut(), null_mut()) })?;
    Ok(free)
}

/// A job object, whose processes end when it is closed.
pub struct Job(OwnedHandle);

impl Job {
    pub fn new(memory_limit: Option<usize>) -> io::Result<Self> {
        let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION {
            ProcessMemoryLimit: memory_limit.unwrap_or_default(),
            ..Default::default()
        };
        limits.BasicLimitInformation.LimitFlags =
            JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | memory_limit.map_or(0, |_| JOB_OBJECT_LIMIT_PROCESS_MEMORY);
        let (pointer, size) = ((&raw const limits).cast(), size_of_val(&limits) as u32);
        // SAFETY: the handle is new, and the pointer and size are those of the structure that this class takes.
        unsafe {
            let job = owned(CreateJobObjectW(null(), null()))?;
            checked(SetInformationJobObject(job.as_raw_handle(), JobObjectExtendedLimitInformation, pointer, size))?;
            Ok(Self(job))
        }
    }

    pub fn add(&self, process: BorrowedHandle<'_>) -> io::Result<()> {
        // SAFETY: both handles are open.
        checked(unsafe { AssignProcessToJobObject(self.0.as_raw_handle(), process.as_raw_handle()) })
    }

    pub fn terminate(&self) {
        // SAFETY: the handle is open.
        unsafe { TerminateJobObject(self.0.as_raw_handle(), 1) };
    }
}

/// A security descriptor that gives this user every right and inherits none for others.
pub struct OwnerOnly(*mut c_void);

impl OwnerOnly {
    pub fn new() -> io::Result<Self> {
        let text: Vec<_> = format!("D:P(A;OICI;FA;;;{})\0", user_id()?).encode_utf16().collect();
        let mut descriptor = null_mut();
        // SAFETY: the text ends with a zero, and the size is optional.
        checked(unsafe {
            ConvertStringSecurityDescriptorToSecurityDescriptorW(
                text.as_ptr(),
                SDDL_REVISION_1,
                &raw mut descriptor,
                null_mut(),
            )
        })?;
        Ok(Self(descriptor))
    }

    fn attributes(&self) -> SECURITY_ATTRIBUTES {
        let size = size_of::<SECURITY_ATTRIBUTES>() as u32;
        SECURITY_ATTRIBUTES { nLength: size, lpSecurityDescriptor: self.0, bInheritHandle: 0 }
    }

    pub fn create_file(&self, path: &Path) -> io::Result<File> {
        let (path, attributes) = (wide(path)?, self.attributes());
        let (access, sharing) = (GENERIC_READ | GENERIC_WRITE, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE);
        let (attributes, flags) = (&raw const attributes, FILE_ATTRIBUTE_NORMAL);
        // SAFETY: the path ends with a zero, the descriptor lives as long as `self`, and the handle is new.
        unsafe { owned(CreateFileW(path.as_ptr(), access, sharing, attributes, CREATE_NEW, flags, null_mut())) }
            .map(File::from)
    }

    pub fn create_folder(&self, path: &Path) -> io::Result<()> {
        let (path, attributes) = (wide(path)?, self.attributes());
        // SAFETY: the path ends with a zero, and the descriptor lives as long as `self`.
        checked(unsafe { CreateDirectoryW(path.as_ptr(), &raw const attributes) })
    }
}

impl Drop for OwnerOnly {
    fn drop(&mut self) {
        // SAFETY: the system allocated it, and it is freed once.
        unsafe { LocalFree(self.0) };
    }
}

/// This user's security identifier, such as `S-1-5-21-…`.
fn user_id() -> io::Result<String> {
    // Room for the structure and the longest identifier, aligned for the pointer in it.
    let (mut buffer, mut token, mut used, mut text) = ([0_u64; 16], null_mut(), 0, null_mut());
    let (pointer, size) = (buffer.as_mut_ptr(), size_of_val(&buffer) as u32);
    // SAFETY: each call is checked before its result is read. The text ends with a zero, and is freed after the copy.
    unsafe {
        checked(OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &raw mut token))?;
        let token = owned(token)?;
        checked(GetTokenInformation(token.as_raw_handle(), TokenUser, pointer.cast(), size, &raw mut used))?;
        checked(ConvertSidToStringSidW((*pointer.cast::<TOKEN_USER>()).User.Sid, &raw mut text))?;
        let units: Vec<_> = (0..).map(|at| *text.add(at)).take_while(|unit| *unit != 0).collect();
        LocalFree(text.cast());
        Ok(String::from_utf16_lossy(&units))
    }
}
