# SPDX-License-Identifier: GPL-2.0
Name:           kprof
Version:        0.2.0
Release:        1%{?dist}
Summary:        Profiler for driver and kernel engineers
License:        GPL-2.0-only
Source0:        kprof-%{version}.tar.gz
BuildRequires:  gcc make binutils-devel protobuf-c-compiler systemd-rpm-macros
BuildRequires:  pkgconfig(libdw) pkgconfig(libelf) pkgconfig(zlib) pkgconfig(liblzma)
BuildRequires:  pkgconfig(libzstd) pkgconfig(jansson) pkgconfig(libprotobuf-c)
BuildRequires:  pkgconfig(libseccomp) pkgconfig(capstone) pkgconfig(ncursesw)
Recommends:     kprof-dkms

%global places OUT=build/rpm PREFIX=%{_prefix} DOCDIR=%{_docdir}/kprof UNITDIR=%{_prefix}/lib/systemd/system

%description
kprof counts program counters on a timer or NMI tick. It sees inside interrupt
handlers with no PMU. This package has kprof, which records, reports and
compares profiles, and kprofread, which replaces readprofile.

%package dkms
Summary:        Source of kprof.ko, for DKMS
BuildArch:      noarch
Requires:       dkms

%description dkms
DKMS builds kprof.ko for each kernel whose headers are installed.

%prep
%setup -q

%build
%{?set_build_flags}
%make_build %{places} commands

%install
make %{places} DESTDIR=%{buildroot} install-tools install-dkms

%post
%{?systemd_post:%systemd_post kprof-record.service}

%preun
%{?systemd_preun:%systemd_preun kprof-record.service}

%postun
%{?systemd_postun_with_restart:%systemd_postun_with_restart kprof-record.service}

# A kernel with no headers is no reason to fail; DKMS builds for it when they come.
%post dkms
dkms add -q --rpm_safe_upgrade kprof/%{version} || :
dkms install -q kprof/%{version} || :

%preun dkms
dkms remove -q --all --rpm_safe_upgrade kprof/%{version} || :

%files
%license LICENSE
%{_bindir}/kprof
%{_bindir}/kprofread
%{_docdir}/kprof
%{_includedir}/linux/kprof.h
%{_mandir}/man8/kprof*.8*
%{_datadir}/bash-completion/completions/kprof*
%{_datadir}/zsh/site-functions/_kprof
%{_prefix}/lib/systemd/system/kprof-record.service

%files dkms
%{_usrsrc}/kprof-%{version}
